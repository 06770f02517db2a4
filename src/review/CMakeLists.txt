# The mode of the house and the snoozes, which decide what is an alert.
watchword_module(COLD)
