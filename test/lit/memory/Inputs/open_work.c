#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  void* library = dlopen("./work.so", RTLD_LAZY);
  if (library == NULL) return fputs(dlerror(), stderr), 1;
  ((void (*)(void))dlsym(library, "work"))();
}
