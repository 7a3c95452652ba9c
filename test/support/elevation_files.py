"""One ramp, written into the working directory in each format of elevation model."""

from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from rasterio import Affine

RADIUS = 1_737_400
POLAR, DEGREES = f"+proj=stere +lat_0=-90 +R={RADIUS}", f"+proj=longlat +R={RADIUS}"
DEGREE = RADIUS * np.pi / 180
NORTH_UP = Affine(2, 0, 1000, 0, -2, 5000)
ROWS, COLUMNS = np.indices((40, 40))
RAMP = 0.2 * COLUMNS - 0.5 * ROWS + 100
"""With rows running south and pixels of 2 m, it rises by 0.1 along x and 0.25 along y."""
LABEL = """PDS_VERSION_ID = PDS3
RECORD_TYPE = FIXED_LENGTH
RECORD_BYTES = 80
FILE_RECORDS = 40
^IMAGE = {}
OBJECT = TABLE
  UNIT = DEGREE
END_OBJECT = TABLE
OBJECT = IMAGE
  DESCRIPTION = "Before scaling,
  UNIT = DN"
  LINES = 40
  LINE_SAMPLES = 40
  SAMPLE_TYPE = {}
  SAMPLE_BITS = {}
  {}
  UNIT = 'KILOMETER'
  SCALING_FACTOR = 0.0001
  OFFSET = 0.08
END_OBJECT = IMAGE
END
"""
PDS4_LABEL = """<?xml version="1.0" encoding="UTF-8"?>
<Product_Observational xmlns="http://pds.nasa.gov/pds4/pds/v1"><File_Area_Observational>
<File><file_name>site.img</file_name></File>
<Array_2D_Image><offset unit="byte">8</offset><axes>2</axes>
<axis_index_order>Last Index Fastest</axis_index_order>
<Element_Array><data_type>{}</data_type><unit>km</unit>
<scaling_factor>0.0001</scaling_factor><value_offset>0.08</value_offset></Element_Array>
<Axis_Array><axis_name>Line</axis_name><elements>40</elements><sequence_number>1</sequence_number></Axis_Array>
<Axis_Array><axis_name>Sample</axis_name><elements>40</elements>
<sequence_number>2</sequence_number></Axis_Array>
<Special_Constants>{}</Special_Constants></Array_2D_Image></File_Area_Observational></Product_Observational>
"""


def tif(values=RAMP, transform=NORTH_UP, crs=POLAR, nodata=None, **tags):
    bands = values.reshape(-1, *values.shape[-2:])
    count, height, width = bands.shape
    shape = {"count": count, "height": height, "width": width, "dtype": values.dtype}
    with rasterio.open(
        "site.tif", "w", transform=transform, crs=crs, nodata=nodata, **shape
    ) as file:
        file.write(bands)
        for name, value in tags.items():
            setattr(file, name, (value,))
    return {"path": "site.tif"}


def png(**keys):
    Image.fromarray(np.round(RAMP * 100).astype(np.uint16)).save("site.png")
    return {"path": "site.png", **keys}


def npy(values=RAMP[::-1], **keys):
    np.save("site.npy", values)
    return {"path": "site.npy", **keys}


def pds(path, kind="MSB_INTEGER", dtype=">i2", more="", values=RAMP, margins=(0, 0)):
    """Samples of a tenth of a metre above 80 m. Without a detached label, they follow it."""
    samples = np.round((values - 80) * 10).astype(dtype)
    image = np.pad(samples.view("u1"), ((0, 0), margins)).tobytes()
    attached = path.endswith("attached.IMG")
    label = LABEL.format("11" if attached else '"SITE.IMG"', kind, 8 * samples.itemsize, more)
    label = label.replace("\n", "\r\n").encode()
    Path(path if attached else "site.img").write_bytes(label.ljust(800) * attached + image)
    Path("site.lbl").write_bytes(label)
    return {"path": path, "pixel_size": 2}


def pds4(path, kind="SignedMSB2", dtype=">i2", constants="", values=RAMP, rows=40):
    Path("site.img").write_bytes(
        bytes(8) + np.round((values[:rows] - 80) * 10).astype(dtype).tobytes()
    )
    Path("site.xml").write_text(PDS4_LABEL.format(kind, constants))
    return {"path": path, "pixel_size": 2}


def junk(name):
    with open(name, "w") as file:
        file.write("not elevations")
    return {"path": name, "pixel_size": 2}
