export * from "@/lib/config-edit/edit-target";
