# The contacts on one robot at the end of a control step.

builtin_interfaces/Time stamp
Contact[] contacts
