"""Writes the first inputs of a fuzzer. usage: seeds.py NAME FOLDER"""

import sys
from pathlib import Path


def npy(descriptor: str, shape: str, data: bytes) -> bytes:
    header = f"{{'descr': {descriptor}, 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + data


SEEDS = {
    "clauses": [
        b"param(B: 1 to 8 by 2, pow2(1, 16)) default(4) let(H = A / 2) restrict(-U % 32 < A)",
        b"kernel(k<float, A>) problem(m, n: (1, 2), (3, 4)) block(A, 2) grid(divUp(Derived, U))",
        b'kernel(k) args(p = {.a = 1}, x[A] = random(0, 1), y[2] = file("y")) reference(f, "r.c")',
        b"restrict(MIX(A, 1u, 0x9E3779B97F4A7C15ull) >> 3 ? (unsigned char)~U : sizeof(int) * .5f)",
    ],
    "expressions": [
        b'match(T, "float", 4, "int", 0x10) * ceil_div(n, 3) - round_up(-n, 7) % 5 << 2',
        b"signed(unsigned(n, 64) * 6364136223846793005 >> 3, 32) >= int(x / 1e-3) ? !n : ~min(1,2)",
    ],
    "npy": [
        npy("'<f4'", "(2, 2)", bytes(16)),
        npy("'>i8'", "(8,)", bytes(64)),
        npy("[('a', '<i4'), ('b', '<f2'), ('', '|V2')]", "(4,)", bytes(32)),
    ],
    "python": [
        b"[2**i for i in range(1, 9, 2) if i % 3 != 0] + list((1.5, 'a', True))[1:]",
        b"0 < n // 3 <= max([1, 2]) and not n in [4, 8] or int(n / -2) if abs(n) else 1 << 3",
    ],
}

for index, seed in enumerate(SEEDS[sys.argv[1]]):
    Path(sys.argv[2], f"seed-{index}").write_bytes(seed)
