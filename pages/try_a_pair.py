from linmap_core.ui.shell import show

show("try_a_pair")
