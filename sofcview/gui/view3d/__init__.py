"""The 3D view. pyvista draws it in a child process."""
