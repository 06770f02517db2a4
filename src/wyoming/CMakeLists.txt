watchword_module(wyoming USES speech config LIBRARIES boost)
