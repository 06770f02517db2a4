watchword_module(governor USES camera speech)
