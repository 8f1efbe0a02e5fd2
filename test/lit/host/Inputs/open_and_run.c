/* Loads libearly.so and runs its main. */
#include <dlfcn.h>

int main(void) {
  void* library = dlopen("./libearly.so", RTLD_NOW);
  return library ? ((int (*)(void))dlsym(library, "main"))() : 2;
}
