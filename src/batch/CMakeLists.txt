watchword_module(batch USES alerts speech)
