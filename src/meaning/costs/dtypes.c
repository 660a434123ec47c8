/* The table of element types. */
#include "gpuscope/meaning/costs.h"

static const Dtype dtypes[] = {
    {"float32", 4, "Float", "float|FP32|FLOAT32|DT_FLOAT"},
    {"bfloat16", 2, "BFloat16", "c10::BFloat16|BF16|BFLOAT16|DT_BFLOAT16"},
    {"float16", 2, "Half", "c10::Half|FP16|FLOAT16|DT_HALF"},
    {"float64", 8, "Double", "double|FP64|FLOAT64|DT_DOUBLE"},
    {"int64", 8, "Long", "long int|long|INT64|DT_INT64"},
    {"int32", 4, "Int", "int|INT32|DT_INT32"},
    {"int16", 2, "Short", "short int|short|INT16|DT_INT16"},
    {"int8", 1, "Char", "signed char|INT8|DT_INT8"},
    {"uint8", 1, "Byte", "unsigned char|UINT8|DT_UINT8"},
    {"uint16", 2, "UInt16", "short unsigned int"},
    {"uint32", 4, "UInt32", "unsigned int"},
    {"uint64", 8, "UInt64", "long unsigned int"},
    {"bool", 1, "Bool", "BOOL|DT_BOOL"},
    {"float8_e4m3fn", 1, "Float8_e4m3fn", "c10::Float8_e4m3fn"},
    {"float8_e4m3fnuz", 1, "Float8_e4m3fnuz", "c10::Float8_e4m3fnuz"},
    {"float8_e5m2", 1, "Float8_e5m2", "c10::Float8_e5m2"},
    {"float8_e5m2fnuz", 1, "Float8_e5m2fnuz", "c10::Float8_e5m2fnuz"},
    {"float8_e8m0fnu", 1, "Float8_e8m0fnu", "c10::Float8_e8m0fnu"},
    {"float4_e2m1fn_x2", 1, "Float4_e2m1fn_x2", "c10::Float4_e2m1fn_x2"},
    {"complex32", 4, "ComplexHalf", "c10::complex<c10::Half>"},
    {"complex64", 8, "ComplexFloat", "c10::complex<float>"},
    {"complex128", 16, "ComplexDouble", "c10::complex<double>"},
    {"qint8", 1, "QInt8", "c10::qint8"},
    {"quint8", 1, "QUInt8", "c10::quint8"},
    {"qint32", 4, "QInt32", "c10::qint32"},
};

const Dtype *dtype_of_collective(Text spelling)
{
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (text_is(spelling, dtypes[i].collective))
            return &dtypes[i];
    return NULL;
}

static bool is_among(Text spelling, const char *list)
{
    Text item;
    for (Text rest = text_of(list); text_split(&rest, "|", &item);)
        if (item.length == spelling.length && memcmp(item.bytes, spelling.bytes, item.length) == 0)
            return true;
    return false;
}

const Dtype *dtype_of_operator(Text spelling)
{
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (text_is(spelling, dtypes[i].name) || is_among(spelling, dtypes[i].operators))
            return &dtypes[i];
    return NULL;
}
