from linmap_core.ui import manage
from linmap_core.ui.shell import page_frame

with page_frame("Studies"):
    manage.render()
