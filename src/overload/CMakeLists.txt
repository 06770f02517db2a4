# Shares the cores between cameras and speech, and chooses what is given up under pressure.
watchword_module()
