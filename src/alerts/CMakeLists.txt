watchword_module(alerts USES camera)
