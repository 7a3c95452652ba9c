"""The words of Push-v1's instructions. All of these lists are model-written.

The last name of each kind and the last word for each finish are held out of training.
"""

from typing import NamedTuple

NOUNS = {
    "habitat": ("habitat", "habitat dome", "dome", "living module", "igloo"),
    "solar_array": ("solar array", "solar panel", "power array", "photovoltaic wing"),
    "antenna": ("antenna", "radio mast", "dish antenna", "relay dish", "transmitter"),
    "tank": ("tank", "fuel tank", "storage tank", "propellant vessel", "silo"),
    "lander": ("lander", "lunar lander", "landing craft", "descent stage", "landing module"),
    "barrel": ("barrel", "drum", "oil drum", "keg"),
    "container": ("container", "shipping container", "cargo container", "freight box"),
    "cone": ("cone", "traffic cone", "marker cone", "safety cone"),
    "flag": ("flag", "flagpole", "pennant", "banner"),
    "lamp": ("lamp", "lamp post", "street light", "floodlight", "lantern"),
    "ladder": ("ladder", "stepladder", "folding ladder", "set of rungs"),
    "table": ("table", "workbench", "work table", "desk"),
    "chair": ("chair", "seat", "dining chair", "stool"),
    "tent": ("tent", "ridge tent", "camping tent", "bivouac"),
    "rocket": ("rocket", "sounding rocket", "launch vehicle", "missile"),
    "turbine": ("turbine", "wind turbine", "wind generator", "windmill"),
    "drill": ("drill", "drilling rig", "drill tower", "derrick"),
    "crane": ("crane", "hoist", "jib crane", "lifting boom"),
    "telescope": ("telescope", "optical telescope", "scope on a tripod", "spyglass"),
    "reel": ("reel", "cable reel", "spool", "bobbin"),
    "arch": ("arch", "archway", "gate", "portal"),
    "sign": ("sign", "signpost", "direction sign", "waymarker"),
    "stairs": ("staircase", "flight of steps", "flight of stairs", "stairway"),
    "truck": ("truck", "lorry", "pickup truck", "van"),
}
ADJECTIVES = {
    "white": ("white", "white-painted", "off-white", "ivory"),
    "red": ("red", "red-painted", "dark red", "crimson"),
    "blue": ("blue", "blue-painted", "steel-blue", "navy"),
    "green": ("green", "green-painted", "dull green", "olive"),
    "orange": ("orange", "orange-painted", "bright orange", "tangerine"),
    "black": ("black", "dark", "matt black", "charcoal"),
    "wood": ("wooden", "wood", "plywood", "timber"),
    "gold": ("gold", "gold-foil", "foil-wrapped", "golden"),
    "rust": ("rusty", "rusted", "rust-brown", "corroded"),
}


class Grammar(NamedTuple):
    frames: tuple[str, ...]
    verbs: tuple[str, ...]
    carts: tuple[str, ...]
    things: tuple[str, ...]
    """The words for an object whose kind is not given."""
    appearances: tuple[str, ...]
    relations: tuple[str, ...]


GRAMMARS = {
    "training": Grammar(
        frames=(
            "{verb} the {cart} to the {place}",
            "{verb} the {cart} over to the {place}",
            "please {verb} the {cart} up to the {place}",
            "{verb} the {cart} until it reaches the {place}",
            "find the {place} and {verb} the {cart} there",
            "the {place} needs the {cart}, so {verb} it there",
            "can you {verb} the {cart} towards the {place}?",
            "your goal is the {place}: {verb} the {cart} to it",
            "robot, {verb} that {cart} to the {place}",
            "the {cart} belongs at the {place}, so {verb} it over",
            "go to the {place} with the {cart}",
            "look for the {place}, then {verb} the {cart} to it",
        ),
        verbs=("push", "move", "shove", "bring", "take", "roll", "get", "deliver"),
        carts=("cart", "trolley", "supply cart", "wagon", "load"),
        things=("thing", "object", "one", "structure"),
        appearances=("{adjective} {noun}", "{adjective} {noun}", "{noun} that is {adjective}"),
        relations=("next to", "beside", "near", "that stands by", "that is close to"),
    ),
    "held_out": Grammar(
        frames=(
            "we want the {cart} at the {place}; {verb} it across",
            "head for the {place} and {verb} the {cart} ahead of you",
            "would you kindly {verb} this {cart} as far as the {place}?",
            "destination: the {place}. {verb} the {cart} all the way",
            "once you spot the {place}, {verb} our {cart} there",
        ),
        verbs=("nudge", "wheel", "shunt", "transport"),
        carts=("dolly", "handcart", "payload"),
        things=("item", "piece of equipment"),
        appearances=("{adjective}-looking {noun}", "{noun} which looks {adjective}"),
        relations=("adjacent to", "alongside", "neighbouring"),
    ),
}
