"""The child process that owns OpenGL.

A slow frame then never stalls the window, and a missing or crashing driver never takes it down.
Each message in is (new labels or None, request); each message out is a picture.
"""

import os
import pickle
import sys


def serve() -> None:
    # Whatever VTK prints must not land among the pictures.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from sofcview.gui.view3d.scene import Scene

    scene = Scene()
    try:
        while True:
            labels, request = pickle.load(sys.stdin.buffer)
            if labels is not None:
                scene.set_labels(labels)
            pickle.dump(scene.draw(request), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
    except (EOFError, BrokenPipeError):
        scene.close()


if __name__ == "__main__":
    serve()
