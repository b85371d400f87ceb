"""The first word of every seed, which keeps cases that train, calibrate and test apart."""

from enum import IntEnum


class Stream(IntEnum):
    TRAIN = 1
    CALIBRATE = 2
    TEST = 3
    DATASET = 4
    EMULATOR = 5
    EMULATED = 6
    FLAT = 7
    SINTERED = 8
    FRACTURE = 9
