# The one list of what is wrong with the server, and its log.
watchword_module(THREADED)
