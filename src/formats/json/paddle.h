/* The names and shapes of PaddlePaddle's traces. */
#ifndef GPUSCOPE_FORMATS_JSON_PADDLE_H
#define GPUSCOPE_FORMATS_JSON_PADDLE_H

#include "loader.h"

Text paddle_name(Text name);
void paddle_read_shapes(Chrome *chrome, const JsonEvent *event, Payload *payload);

#endif
