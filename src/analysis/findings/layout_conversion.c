/* Tensors are converted to the layout that convolutions want, and back. */
#include "gains.h"

#define CONVERSION_FILTER "family:layout nchw"

static bool converts_layout(const KernelSum *sum, const char *name)
{
    return strcmp(sum->family, "layout") == 0 && strcasestr(name, "nchw");
}

bool check_layout_conversion(Inspection *inspection, Finding *finding)
{
    Toll toll = inspection_sum_kernels(inspection, converts_layout, finding);
    if (!gain_from_faster(inspection, finding, CONVERSION_FILTER, toll.time))
        return false;
    buffer_printf(
        &finding->text,
        "%s convert between NCHW and NHWC, and take %s. Keep the model and its inputs in NHWC, in "
        "PyTorch with memory_format=torch.channels_last; other kernels then get faster too.",
        format_counted(toll.count, "kernel").text,
        inspection_amount(inspection, finding->cost).text);
    finding_set_origin(finding, inspection, toll.worst.event);
    finding->basis = GAIN_AT_LEAST;
    return true;
}
