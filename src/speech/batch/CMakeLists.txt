# Speech jobs that wait in the database until any node has time for them.
watchword_module()
