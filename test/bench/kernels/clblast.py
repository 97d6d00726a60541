"""Prints the GFLOP/s of CLBlast's matrix product.

usage: clblast.py DEVICE_NAME M N K
"""

import ctypes
import statistics
import sys
import time

import numpy
import pyopencl

ROW_MAJOR, AS_IT_IS = 101, 111


def main(name: str, m: int, n: int, k: int) -> None:
    devices = (d for platform in pyopencl.get_platforms() for d in platform.get_devices())
    context = pyopencl.Context([next(d for d in devices if d.name.strip() == name)])
    queue = pyopencl.CommandQueue(context)
    random = numpy.random.default_rng(0)
    a, b, c = (random.random(shape, numpy.float32) for shape in ((m, k), (k, n), (m, n)))
    copied = pyopencl.mem_flags.COPY_HOST_PTR
    buffers = [pyopencl.Buffer(context, copied, hostbuf=matrix) for matrix in (a, b, c)]
    size = ctypes.c_size_t
    a_at, b_at, c_at = (
        (ctypes.c_void_p(buffer.int_ptr), size(0), size(pitch))
        for buffer, pitch in zip(buffers, (k, n, n), strict=True)
    )
    arguments = [ROW_MAJOR, AS_IT_IS, AS_IT_IS, size(m), size(n), size(k), ctypes.c_float(1)]
    arguments += [*a_at, *b_at, ctypes.c_float(0), *c_at]
    arguments += [ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None]
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm

    def seconds() -> float:
        start = time.perf_counter()
        if status := sgemm(*arguments):
            raise RuntimeError(f"CLBlast fails with status {status}")
        queue.finish()
        return time.perf_counter() - start

    middle = statistics.median([seconds() for _ in range(16)][1:])
    pyopencl.enqueue_copy(queue, c, buffers[2])
    numpy.testing.assert_allclose(c, a @ b, rtol=1e-3)
    print(2 * m * n * k / middle / 1e9)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
