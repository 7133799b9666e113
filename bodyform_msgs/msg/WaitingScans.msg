# Files that lie in the export folder and have not been sent. Meanwhile a new claim is refused, as
# it might be meant for one of them or for a later scan.
string[] ids  # their fittings', in the order in which the files appeared
