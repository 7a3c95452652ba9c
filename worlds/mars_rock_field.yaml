extends: mars_plains
description: A Martian plain so rocky that a helicopter must pick its place

terrain:
  rocks: {abundance: {uniform: [0.07, 0.09]}}
