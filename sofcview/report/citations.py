"""The works that methods paragraphs cite, numbered in the order of their mention."""

import re

from sofcview.report.document import Block, Heading, Text, captions

_WORKS = {
    "anode": "Predicting the 3D microstructure of SOFC anodes from 2D SEM images using stochastic "
    "microstructure modeling and CNNs. arXiv:2510.20502 (2025).",
    "m_factor": "O. Stenzel, O. Pecho, L. Holzer, M. Neumann and V. Schmidt, Predicting effective "
    "conductivities based on geometric microstructure characteristics. AIChE Journal (2016). "
    "doi:10.1002/aic.15160",
    "taufactor": "S. J. Cooper, A. Bertei, P. R. Shearing, J. A. Kilner and N. P. Brandon, "
    "TauFactor: An open-source application for calculating tortuosity factors from tomographic "
    "data. SoftwareX 5, 203–210 (2016). doi:10.1016/j.softx.2016.09.002",
    "homology": "Interpretable Structural Evaluation of Metal-Oxide Nanostructures in Scanning "
    "Transmission Electron Microscopy (STEM) Images via Persistent Homology. Nanomaterials 14, "
    "1413 (2024). doi:10.3390/nano14171413",
    "cripser": "S. Kaji, T. Sudo and K. Ahara, Cubical Ripser: Software for computing persistent "
    "homology of image and volume data. arXiv:2005.12692 (2020).",
    "homcloud": "I. Obayashi, T. Nakamura and Y. Hiraoka, Persistent homology analysis for "
    "materials research and persistent homology software: HomCloud. J. Phys. Soc. Jpn. 91, 091013 "
    "(2022). doi:10.7566/JPSJ.91.091013",
}
_MENTION = re.compile(r"\[@(\w+)\]")


def methods_section(paragraph: str) -> list[Block]:
    """The paragraph mentions a work as "[@anode]", and holds no text of the user's."""
    cited = list(dict.fromkeys(_MENTION.findall(paragraph)))
    return [
        Heading("Methods"),
        Text(_MENTION.sub(lambda mention: f"[{cited.index(mention[1]) + 1}]", paragraph)),
        *captions(*(f"[{number}] {_WORKS[key]}" for number, key in enumerate(cited, 1))),
    ]
