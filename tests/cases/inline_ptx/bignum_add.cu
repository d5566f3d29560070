#include <stdint.h>

#define ADD_CC(r, a, b)  asm volatile ("add.cc.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)) // expect: ptx/inline-assembly
#define ADDC(r, a, b)    asm volatile ("addc.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)) // expect: ptx/inline-assembly
#define KEEP(x)          asm volatile ("" : "+r"(x))

__global__ void add64(const uint32_t *a, const uint32_t *b, uint32_t *c)
{
	uint32_t lo, hi;
	ADD_CC(lo, a[0], b[0]); // expect: ptx/inline-assembly
	ADDC(hi, a[1], b[1]); // expect: ptx/inline-assembly
	KEEP(hi);
	c[0] = lo;
	c[1] = hi;
}
