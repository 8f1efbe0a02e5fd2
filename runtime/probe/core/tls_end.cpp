// Pads the library's thread-local storage to a multiple of 8 bytes, for which this file is linked last.
// glibc has little static TLS for libraries that are loaded late. At dlclose it takes a block back only if no
// gap lies between it and its neighbours, so an odd size or a greater alignment would use the room up.
asm(".pushsection .tbss, \"awT\", %nobits\n"
    ".balign 8\n"
    ".popsection\n");
