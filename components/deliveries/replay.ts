import { toast } from "sonner";
import { api } from "@/components/api/client";
import type { Delivery } from "@/lib/history/deliveries/schemas";

export async function replayDelivery({ id, state, event, target_name }: Delivery): Promise<void> {
  await api("POST /api/deliveries/{id}/replay", { params: { id }, body: { resend: state === "delivered" } });
  toast.success(`${event} is queued for ${target_name} again`);
}
