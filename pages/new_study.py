from linmap_core.ui import new_study
from linmap_core.ui.shell import page_frame

with page_frame("New study"):
    new_study.render()
