from sofcview.projects.library import Entry as Entry
from sofcview.projects.library import Sample as Sample
