# Running cameras: their streams, their analysis, and the fleet that keeps them in step with the settings.
watchword_module(THREADED)
