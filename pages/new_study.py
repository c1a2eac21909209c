from linmap_core.ui import new_study
from linmap_core.ui.shell import set_up

set_up("New study")
new_study.render()
