from linmap_core.ui import home
from linmap_core.ui.shell import page_frame

with page_frame("Home") as study:
    home.render(study)
