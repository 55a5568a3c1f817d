#include "core/format_once.h"

#ifdef HALOCLINE_FORMAT_ENGINE
template HALOCLINE_FORMAT_ENGINE;
#endif
