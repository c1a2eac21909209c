from linmap_core.ui.shell import show

show("model_pairs")
