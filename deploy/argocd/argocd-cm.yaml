# Health checks for coral-operator's kinds. Paste these keys into argocd-cm, or:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/argocd-cm.yaml
data:
  resource.customizations.health.coral-operator.io_CoralCluster: &coral-health |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see this version."}
    end
    -- Only an account has this. With no operator, every other status stays as it was.
    if status.checkedAt then
      local os = require("os")
      if status.checkedAt < os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - 30 * 60) then
        return {status = "Degraded", message = "No operator has run since " .. status.checkedAt .. ". Check its pods."}
      end
    end
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready or {}
    local health = "Progressing"
    if (conditions.Stalled or {}).status == "True" then
      health = "Degraded"
    elseif (conditions.RemovalsHeld or {}).status == "True" then
      -- Argo CD runs no check on a resource that is being deleted, so its CoralAccount tells.
      return {status = "Degraded", message = conditions.RemovalsHeld.message}
    elseif ready.status == "True" then
      health = "Healthy"
    elseif ({Suspended = true, ChangesPending = true, WaitingForRollout = true, WaitingForApproval = true})[ready.reason] then
      health = "Suspended"
    end
    return {status = health, message = ready.message or ""}
  resource.customizations.health.coral-operator.io_CoralAddon: *coral-health
  resource.customizations.health.coral-operator.io_CoralNodePool: *coral-health
  resource.customizations.health.coral-operator.io_CoralRollout: *coral-health
  resource.customizations.health.coral-operator.io_CoralAccount: *coral-health
