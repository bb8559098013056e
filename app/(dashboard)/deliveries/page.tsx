import { forUsers } from "@/app/session";
import { DeliveriesPage } from "@/components/deliveries/deliveries-page";

export default forUsers(DeliveriesPage);
