pkginclude_HEADERS += 
libgpuarr_la_SOURCES +=
