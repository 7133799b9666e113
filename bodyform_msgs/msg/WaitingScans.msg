# Files that lie in the export folder and have not been sent. A claim that is made now is for none of them.
string[] ids  # their fittings'
