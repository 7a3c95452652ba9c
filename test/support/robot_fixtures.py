"""Robots for tests. The cart is described twice, with the quirks that real descriptions have."""

import trimesh

INERTIAL = '<inertial><mass value="{}"/><inertia ixx=".02" iyy=".02" izz=".02"/></inertial>'
WHEEL = f"""<link name="{{0}}">{INERTIAL.format(1)}
  <collision><geometry><mesh filename="package://cart_description/meshes/wheel.stl" scale=".001 .001 .001"/>
  </geometry></collision></link>
<joint name="{{0}}_joint" type="continuous"><parent link="a &amp; b"/><child link="{{0}}"/>
  <origin xyz="0.2 {{1}} 0" rpy="{{2}} 0 0"/><axis xyz="0 0 1"/></joint>"""
URDF = f"""<robot name="cart">
{WHEEL.format("left", 0.25, -1.5707963)}{WHEEL.format("right", -0.25, 1.5707963)}
<link name="a &amp; b">{INERTIAL.format(5)}
  <visual><geometry><mesh filename="package://cart_description/meshes/missing.dae"/></geometry></visual>
  <collision><geometry><mesh filename="../meshes/hull.stl"/></geometry></collision></link>
<link name="caster"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
<joint name="caster" type="fixed"><parent link="a &amp; b"/><child link="caster"/>
  <origin xyz="-0.2 0 -0.05"/></joint>
<gazebo reference="caster"><mu1>0</mu1></gazebo>
</robot>"""

MASS = "<inertial><mass>{}</mass><inertia><ixx>.02</ixx><iyy>.02</iyy><izz>.02</izz></inertia></inertial>"
SDF_WHEEL = f"""<link name="{{0}}"><pose relative_to="axle" degrees="true">0 {{1}} 0 90 0 0</pose>
  {MASS.format(1)}
  <collision name="c"><geometry><mesh><uri>model://cart_description/meshes/wheel.stl</uri>
  <scale>.001 .001 .001</scale></mesh></geometry></collision></link>
<joint name="{{0}}_joint" type="revolute"><parent>body</parent><child>{{0}}</child>
  <axis><xyz expressed_in="__model__">0 1 0</xyz></axis></joint>"""
SDF = f"""<sdf version="1.9"><model name="cart">
<frame name="axle"><pose>0.2 0 0.1 0 0 0</pose></frame>
<link name="body"><pose>0 0 0.1 0 0 1.5707963</pose>{MASS.format(5)}
  <collision name="c"><geometry><box><size>0.3 0.5 0.06</size></box></geometry></collision></link>
{SDF_WHEEL.format("left", 0.25)}{SDF_WHEEL.format("right", -0.25)}
<link name="caster"><pose>-0.2 0 0.05 0 0 0</pose>{MASS.format(0.1)}
  <collision name="c"><geometry><sphere><radius>0.05</radius></sphere></geometry></collision></link>
<joint name="ball" type="ball"><parent>body</parent><child>caster</child></joint>
<gz:undeclared/>
</model></sdf>"""
DRIVE = "drive: {type: differential, left: [left_joint], right: [right_joint]}\n"


def write_cart(folder, name, old="", new="", settings=DRIVE):
    """Returns the robot's YAML file. `old` is replaced by `new` in the description."""
    package = folder / "checkout of it"
    for part in ("urdf", "meshes"):
        (package / part).mkdir(parents=True, exist_ok=True)
    (package / "package.xml").write_text("<package><name>cart_description</name></package>")
    trimesh.creation.cylinder(100, 40).export(package / "meshes/wheel.stl")
    trimesh.creation.box((0.5, 0.3, 0.06)).export(package / "meshes/hull.stl")
    (package / "urdf" / name).write_text((SDF if name.endswith(".sdf") else URDF).replace(old, new))
    (folder / "robot.yaml").write_text(f"model: checkout of it/urdf/{name}\n{settings}")
    return folder / "robot.yaml"


def _link(name, mass, inertia, shape, centre="0 0 0", place="0 0 0"):
    return f"""<link name="{name}"><inertial><origin xyz="{centre}"/><mass value="{mass}"/>
  <inertia ixx="{inertia}" iyy="{inertia}" izz="{inertia}"/></inertial>
  <collision><origin xyz="{place}"/><geometry><{shape}/></geometry></collision></link>"""


def _ball(name, mass, inertia, radius, place, kind="continuous"):
    """A wheel or a caster on the base link."""
    return f"""{_link(f"{name}_link", mass, inertia, f'sphere radius="{radius}"')}
<joint name="{name}" type="{kind}"><parent link="base_link"/><child link="{name}_link"/>
  <origin xyz="{place}"/><axis xyz="0 1 0"/></joint>"""


def _write_robot(folder, parts, settings):
    (folder / "robot.urdf").write_text(f'<robot name="robot">{"".join(parts)}</robot>')
    (folder / "robot.yaml").write_text(f"model: robot.urdf\n{settings}")
    return folder / "robot.yaml"


def write_stool(folder):
    """Two wheels and a caster, with the weight high up and only just behind the axle."""
    parts = [
        _link("base_link", 1, 0.003, 'box size=".1 .1 .1"', "-.01 0 .04", "-.02 0 .05"),
        _ball("l", 0.03, 2e-5, 0.035, "0 .08 0"),
        _ball("r", 0.03, 2e-5, 0.035, "0 -.08 0"),
        _ball("skid", 0.01, 1e-5, 0.01, "-.08 0 -.025", "fixed"),
    ]
    drive = "drive: {type: differential, left: [l], right: [r]}\ncasters: [skid_link]"
    return _write_robot(folder, parts, drive)


def write_heavy_cart(folder):
    """150 kg on wheels that are 7 cm across."""
    places = {"fl": ".25 .25", "rl": "-.25 .25", "fr": ".25 -.25", "rr": "-.25 -.25"}
    wheels = (_ball(name, 1, 0.005, 0.035, f"{xy} -.15") for name, xy in places.items())
    parts = [_link("base_link", 150, 4, 'box size=".5 .3 .08"'), *wheels]
    return _write_robot(folder, parts, "drive: {type: skid, left: [fl, rl], right: [fr, rr]}")


def write_box_flyer(folder, shape):
    """A 30 g helicopter with no legs."""
    rotor = "rotor: {radius: 0.05, rpm: 20000, thrust_coefficient: 0.006, design_density: 1.2}"
    return _write_robot(folder, [_link("base_link", 0.03, 2e-5, shape)], rotor)
