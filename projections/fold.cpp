#include "projections/fold.h"

#include "projections/activity.h"
#include "projections/closed_proposals.h"
#include "projections/credentials.h"
#include "projections/deliveries.h"
#include "projections/history.h"
#include "projections/idempotency.h"
#include "projections/profile.h"
#include "projections/projects.h"
#include "projections/proposals.h"
#include "projections/settings.h"
#include "projections/sign_ins.h"
#include "projections/times.h"

namespace settled::projections {

void fold(const ledger::Event& event, RowWriter& rows) {
  fold_profile(event, rows);
  fold_settings(event, rows);
  fold_projects(event, rows);
  fold_credentials(event, rows);
  fold_sign_ins(event, rows);
  fold_idempotency(event, rows);
  fold_proposals(event, rows);
  fold_closed_proposals(event, rows);
  fold_deliveries(event, rows);
  fold_history(event, rows);
  fold_times(event, rows);
  fold_activity(event, rows);
}

}  // namespace settled::projections
