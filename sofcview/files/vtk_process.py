"""The child process that reads a VTK file, since VTK crashes on some damaged ones.

It writes the voxels to one file, and prints what else there is to know as JSON.
"""

import json
import sys
from typing import Any

import numpy as np
import pyvista

from sofcview.core.errors import InputError
from sofcview.core.volume import check_volume_shape


def convert(source: str, target: str) -> dict[str, Any]:
    with pyvista.VtkErrorCatcher(send_to_logging=False) as catcher:
        reader = pyvista.get_reader(source)
        reader.reader.UpdateInformation()
        information = reader.reader.GetOutputInformation(0)
        extent = information and information.Get(reader.reader.GetExecutive().WHOLE_EXTENT())
        if extent and not catcher.events:
            check_volume_shape(np.diff(extent)[::2].tolist())
        grid = reader.read()
    if catcher.events:
        raise InputError("the file is truncated or damaged.")
    if not isinstance(grid, pyvista.ImageData):
        raise InputError("this VTK file holds a mesh, not voxels.")
    points = np.array(grid.dimensions[::-1])
    arrays = [(values, points - 1) for values in grid.cell_data.values()]
    arrays += [(values, points) for values in grid.point_data.values()]
    if len(arrays) != 1 or arrays[0][0].ndim != 1:
        raise InputError(f"it holds the arrays {grid.array_names}; save the labels alone.")
    np.save(target, np.asarray(arrays[0][0]).reshape(arrays[0][1]))
    facts = {key: str(values[0]) for key, values in grid.field_data.items() if len(values)}
    return {"spacing": grid.spacing, "facts": facts}


if __name__ == "__main__":
    try:
        print(json.dumps(convert(*sys.argv[-2:])))
    except InputError as error:
        print(json.dumps({"error": str(error)}))
