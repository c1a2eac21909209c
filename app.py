from linmap_core.ui.first_visit import while_plotly_loads

with while_plotly_loads():
    from linmap_core.ui import home
    from linmap_core.ui.shell import page_frame

with page_frame("Home") as study:
    home.render(study)
