# What tracks look like, and the search for them.
watchword_module(THREADED)
