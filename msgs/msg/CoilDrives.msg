# On emff/drive: one for each coil, held until changed.
CoilDrive[] coils
