// After `comm_style brick`, LAMMPS of 2021 frees a pointer that it never set. Under lmp that memory
// happens to be zero. With our objects on the heap it need not be, so all objects start as zeros.
#include <cstdlib>
#include <new>

void *operator new(size_t size, const std::nothrow_t & /*unused*/) noexcept
{
    return std::calloc(1, size);
}

[[gnu::noinline]] void *operator new(size_t size)
{
    void *memory = operator new(size, std::nothrow);
    return memory ? memory : throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void *memory) noexcept
{
    std::free(memory);
}

void operator delete(void *memory, size_t /*size*/) noexcept
{
    operator delete(memory);
}
