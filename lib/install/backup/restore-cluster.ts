export * from "@/lib/install/backup/restore";
