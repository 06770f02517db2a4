#include <malloc.h>

#include "app/command_line.hpp"

// The program links jemalloc, because under glibc's allocator each thread's heap stays as large as it has ever been.
extern "C" {
const char* malloc_conf = "background_thread:true,max_background_threads:1";

// conda-forge's jemalloc lacks this one, and its `free` would crash on what glibc's returns.
void* aligned_alloc(size_t alignment, size_t size) noexcept { return memalign(alignment, size); }
}

int main(int count, char** arguments) { return watchword::app::run_command_line(count, arguments); }
