extends: moon_mare
description: A made-up hill and hollow, 128 m across, under the mare's craters and rocks

terrain:
  size: 32       # each seed draws another window of this side
  max_slope: 10  # and passes over steeper ones
  # A GeoTIFF or a PDS label knows its own scale, and needs only `path`.
  dem: {path: heights.png, pixel_size: 2, height_scale: 0.01}
