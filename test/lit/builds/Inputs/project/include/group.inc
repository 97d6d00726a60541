#pragma once
#pragma tune param(GROUP: 8, 16)
#ifndef GROUP
#define GROUP 8
#endif
