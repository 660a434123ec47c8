/* One GPU arrives last at collectives, and the others wait for it. */
#include "inspection.h"

bool check_slow_rank(const Inspection *inspection, Finding *finding)
{
    if (inspection->slow_peer == NO_PEER)
        return false;
    const Arrivals *own = &inspection->arrivals[inspection->slow_peer];
    Range worst = event_range(inspection->selection->trace, own->worst);
    finding->cost = own->delayed;
    finding->target = target_time((Range){worst.start - own->worst_delay, worst.end}, own->worst);
    buffer_printf(&finding->text,
                  "%s is last at %s of %s collectives, and the others wait %s for it.",
                  peer_label(inspection->selection->trace, inspection->slow_peer).text,
                  format_count(own->times_last).text, format_count(own->collectives).text,
                  inspection_amount(inspection, own->delayed).text);
    return true;
}
