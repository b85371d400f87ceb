"""The 3D view of a volume, drawn off screen by pyvista. Lengths are in voxels."""

import math
import time
from functools import lru_cache

import numpy as np
import pyvista
from vtkmodules.vtkRenderingCore import vtkDataSetMapper

from sofcview.core.phases import TPB_COLOUR, Phase
from sofcview.gui.view3d.view_request import Appearance, ViewRequest
from sofcview.meshes.surfaces import closed_surface, phase_margins, tpb_polylines

# Samples along the longest side: at rest, for a whole large volume, and on offer while moving.
_STILL_DETAIL = 96
_LARGE_STILL_DETAIL = 160
_MOVING_DETAILS = (28, 36, 44, 56, 72, 96)
_TRANSLUCENT_LAYERS = 2
_SLOW_FRAME_S = 0.065
_QUICK_FRAME_S = 0.02


class Scene:
    def __init__(self) -> None:
        self._plotter = pyvista.Plotter(off_screen=True, window_size=[64, 64])
        # Clear black, so that the window can lay the picture over any background.
        self._plotter.set_background("black")
        self._plotter.renderer.SetBackgroundAlpha(0)
        # Multisampling is slow on software OpenGL.
        self._plotter.disable_anti_aliasing()
        self._plotter.enable_parallel_projection()
        # VTK's default blends all translucent layers alike, which turns them to mud.
        self._plotter.renderer.SetUseDepthPeeling(True)
        self._plotter.renderer.SetMaximumNumberOfPeels(_TRANSLUCENT_LAYERS)
        self._labels = np.zeros((2, 2, 2), np.uint8)
        self._moving_level = 2
        self._built: tuple[Appearance, int] | None = None
        self._actors: dict[object, pyvista.Actor] = {}
        self._surfaces = lru_cache(maxsize=4)(self._make_surfaces)
        self._lines = lru_cache(maxsize=1)(self._make_lines)
        self._plotter.show(auto_close=False, interactive=False)
        window = self._plotter.render_window
        if not window.SupportsOpenGL():
            raise RuntimeError("OpenGL 3.2 is not available")

    def set_labels(self, labels: np.ndarray) -> None:
        self._labels, self._built = labels, None
        self._surfaces.cache_clear()
        self._lines.cache_clear()

    def draw(self, request: ViewRequest) -> np.ndarray:
        """An RGBA picture, its colours multiplied by its alpha."""
        is_large = max(self._labels.shape) > 2 * _STILL_DETAIL
        detail = _LARGE_STILL_DETAIL if is_large else _STILL_DETAIL
        if request.moving:
            detail = _MOVING_DETAILS[self._moving_level]
        rebuilt = self._built != (request.appearance, detail)
        if rebuilt:
            self._build(request.appearance, detail)
        self._aim(request)
        started = time.perf_counter()
        self._plotter.render_window.Render()
        picture = pyvista.plotting.utilities.image_from_window(
            self._plotter.render_window, ignore_alpha=False
        )
        if request.moving and not rebuilt:
            elapsed_s = time.perf_counter() - started
            change = (elapsed_s < _QUICK_FRAME_S) - (elapsed_s > _SLOW_FRAME_S)
            self._moving_level = min(max(self._moving_level + change, 0), len(_MOVING_DETAILS) - 1)
        return np.ascontiguousarray(picture)

    def close(self) -> None:
        self._plotter.close()

    def _aim(self, request: ViewRequest) -> None:
        width, height = request.size_pixels
        self._plotter.render_window.SetSize(width, height)
        azimuth = math.radians(request.camera.azimuth_degrees)
        elevation = math.radians(request.camera.elevation_degrees)
        level = math.cos(elevation)
        outward = [level * math.sin(azimuth), level * math.cos(azimuth), -math.sin(elevation)]
        edge, centre = max(self._labels.shape), np.array(self._labels.shape[::-1]) / 2
        camera = self._plotter.camera
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + 3 * edge * np.array(outward)))
        camera.SetViewUp(0, 0, -1)
        camera.SetClippingRange(2 * edge, 4 * edge)
        camera.SetParallelScale(request.camera.span * edge / 2 * height / min(width, height))

    def _build(self, appearance: Appearance, detail: int) -> None:
        for actor in self._actors.values():
            actor.SetVisibility(False)
        cut = (appearance.cut_axis, appearance.cut_share)
        if appearance.slices:
            cut = (0, 0.0)
            self._show_slices(appearance)
        elif any(appearance.shown):
            for phase, surface in zip(Phase, self._surfaces(*cut, detail), strict=True):
                if appearance.shown[phase] and surface.n_points:
                    rgb = pyvista.Color(appearance.colours[phase]).int_rgb
                    shaded = np.outer(_daylight(surface) ** appearance.opacity, rgb).astype(
                        np.uint8
                    )
                    surface.point_data.set_scalars(shaded, "colour")
                    look = self._show(phase, surface, None)
                    look.opacity, look.interpolation, look.culling = (
                        appearance.opacity,
                        "gouraud",
                        "back",
                    )
                    look.ambient, look.diffuse = 0.38, 0.75
        if appearance.tpb:
            look = self._show("tpb", self._lines(*cut), TPB_COLOUR)
            look.line_width, look.lighting = 3.5, False
        depth, rows, columns = self._labels.shape
        box = pyvista.Box((0, columns, 0, rows, 0, depth)).outline()
        self._show("box", box, "#a9afb9").lighting = False
        self._built = (appearance, detail)

    def _show(self, key: object, mesh: pyvista.DataSet, colour: str | None) -> pyvista.Property:
        """Actors are reused, since each new one compiles its shaders."""
        if key not in self._actors:
            self._actors[key] = pyvista.Actor(mapper=vtkDataSetMapper())
            self._plotter.renderer.AddActor(self._actors[key])
        actor = self._actors[key]
        actor.mapper.SetInputData(mesh)
        actor.mapper.SetScalarVisibility(colour is None)
        actor.mapper.SetColorModeToDirectScalars()
        actor.SetVisibility(mesh.n_points > 0)
        actor.prop.color = colour or "white"
        return actor.prop

    def _kept(self, axis: int, share: float) -> tuple[np.ndarray, int]:
        """The labels that a cut leaves, and the depth at which they begin."""
        side = self._labels.shape[axis]
        removed = max(min(round(share * side), side - 2), 0)
        # The viewer starts above z = 0, and beyond the far ends of y and x.
        kept = slice(removed, None) if axis == 0 else slice(side - removed)
        labels = self._labels[(slice(None),) * axis + (kept,)]
        return np.ascontiguousarray(labels), removed if axis == 0 else 0

    def _make_lines(self, axis: int, share: float) -> pyvista.PolyData:
        labels, top = self._kept(axis, share)
        lines = tpb_polylines(labels)
        return lines.translate((0, 0, top)) if lines.n_points else lines

    def _make_surfaces(self, axis: int, share: float, detail: int) -> list[pyvista.PolyData]:
        labels, top = self._kept(axis, share)
        margins, spacing = phase_margins(labels, detail)
        surfaces = [closed_surface(margin, spacing) for margin in margins]
        for surface in surfaces:
            if surface.n_points:
                surface.points[:, 2] += top
        return surfaces

    def _show_slices(self, appearance: Appearance) -> None:
        colours = np.array(
            [pyvista.Color(colour).int_rgb for colour in appearance.colours], np.uint8
        )
        for axis, side in enumerate(self._labels.shape):
            share = appearance.cut_share if axis == 0 else 1 - appearance.cut_share
            index = min(int(share * side), side - 1)
            corners = [1 if other == axis else n + 1 for other, n in enumerate(self._labels.shape)]
            origin = [(index + 0.5) * (other == axis) for other in range(3)]
            plane = pyvista.ImageData(dimensions=corners[::-1], origin=origin[::-1])
            plane.cell_data["colour"] = colours[self._labels.take(index, axis).ravel()]
            look = self._show(("slice", axis), plane, None)
            look.ambient, look.diffuse = 0.55, 0.5


def _daylight(surface: pyvista.PolyData) -> np.ndarray:
    """Darker away from the box's faces, so that pores read as holes."""
    points = np.asarray(surface.points)
    low, high = np.reshape(surface.bounds, (3, 2)).T
    depth = np.minimum(points - low, high - points).min(axis=1) / max(high - low)
    return 0.4 + 0.25 * np.exp(-depth / 0.002) + 0.35 * np.exp(-depth / 0.06)
