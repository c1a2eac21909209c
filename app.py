from linmap_core.ui import home
from linmap_core.ui.shell import set_up

home.render(set_up("Home"))
