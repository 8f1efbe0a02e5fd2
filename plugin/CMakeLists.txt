# The Clang plugin.
