// The generated Python bindings read a string's characters in place, at an offset that changed in Python 3.12.
// With a function call instead, one build of them works on every version that the wheel supports.
#include <Python.h>

#undef PyUnicode_1BYTE_DATA
#define PyUnicode_1BYTE_DATA PyUnicode_AsUTF8
