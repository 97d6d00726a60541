#pragma once

enum { VERTICES = 600 };
